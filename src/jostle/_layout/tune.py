class T:
    fill=0.865; cell=5.0; trip=8.0; deep=2.0; again=2.5; passes=8; extra=0.03; ratio=4.0; few=100; waste=0.15
    margin=0.005; beta=0.99; ramp=2.0; hold=1; om0=0.3; omega=0.9; skin=0.3; first=4; grow=1.7; batch=16; log=0; pull=0.3; pt=16; longest=64
    rehouse=16; wedge=1.0; uneven=4.0; budget=1000
    trip2=1.5; patience=250; early=20; skip=0.6; deepfew=3.0
    tail=0.01; reuse=2; skinfew=0.8; firstfew=6
    local=0.01
    hopeless=0.5
