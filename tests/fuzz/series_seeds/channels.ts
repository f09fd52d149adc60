# a comment
@problemName seed
@timeStamps false
@missing true
@univariate false
@dimensions 2
@equalLength true
@seriesLength 3
@classLabel true Up up
@data
1,2.5,?:4,5,6e1:Up
3,2,1:-1,0,1:up
