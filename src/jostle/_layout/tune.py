class T:
    fill=0.865; cell=5.0; trip=8.0; deep=2.0; again=2.5; passes=8; extra=0.03; ratio=4.0; few=100; waste=0.15
    margin=0.005; beta=0.99; ramp=2.0; hold=1; om0=0.3; omega=0.9; skin=0.3; first=4; grow=1.7; batch=16; log=0; pull=0.3; pt=16; longest=64
    rehouse=16; wedge=3.0; uneven=6.0; budget=1000
    trip2=1.5; patience=250; early=20; skip=0.6; deepfew=3.0
    tail=0.01; reuse=2; skinfew=0.8; firstfew=6
    local=0.01
    hopeless=0.5
    loose=0.72; press=0.1; tol=0.02; fails=40; promise=0.0; starts=6; lattice=0.7; move=0.4; shake=0.8; probes=100
    cycles=2; force=0.3; fade=0.5; maxpull=0.15; pskin=0.4; steps=12; swapevery=2; alike=1.0; length=24; pomega=0.9; pbeta=0.8; last=0.01; swapreach=2.0
    polish=1
    tailmargin=0.25; late=0.05; wedge2=0.7
    speck=0.03; decades=2.0; drop=0.045; waste2=0.15; rigid=0.25; prog=0.6; patience2=140
    poly=0.02; walled=0.03; prog2=0.4
