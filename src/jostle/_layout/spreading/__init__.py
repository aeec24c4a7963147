"""The coarse scale of separating: crowds flow outwards as a fluid would."""
