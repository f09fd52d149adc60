@problemName seed
@timeStamps true
@univariate true
@equalLength false
@targetLabel true
@data
(2007-01-01 00:00:00,1.5),(2007-01-01 00:01:00,-2):0.5
(0,1),(1,2),(2,3):1.5
