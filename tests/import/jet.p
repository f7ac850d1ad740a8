jet
- Delay -
active: true
lowMin: 250
lowMax: 250
- Duration -
lowMin: 1000
lowMax: 1000
- Count -
min: 0
max: 200
- Emission -
lowMin: 0
lowMax: 0
highMin: 20
highMax: 20
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Life -
lowMin: 0
lowMax: 0
highMin: 2000
highMax: 2000
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Life Offset -
active: false
- X Offset -
active: true
lowMin: 5
lowMax: 5
- Y Offset -
active: false
- Spawn Shape -
shape: point
- Spawn Width -
lowMin: 0
lowMax: 0
highMin: 0
highMax: 0
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Spawn Height -
lowMin: 0
lowMax: 0
highMin: 0
highMax: 0
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Scale -
lowMin: 0
lowMax: 0
highMin: 16
highMax: 16
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Velocity -
active: true
lowMin: 100
lowMax: 100
highMin: 20
highMax: 20
relative: false
scalingCount: 2
scaling0: 0
scaling1: 1
timelineCount: 2
timeline0: 0
timeline1: 1
- Angle -
active: true
lowMin: 0
lowMax: 0
highMin: 90
highMax: 90
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Rotation -
active: false
- Wind -
active: true
lowMin: 0
lowMax: 0
highMin: 30
highMax: 30
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Gravity -
active: false
- Tint -
colorsCount: 3
colors0: 1
colors1: 0.5
colors2: 0
timelineCount: 1
timeline0: 0
- Transparency -
lowMin: 0
lowMax: 0
highMin: 1
highMax: 1
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Options -
attached: false
continuous: false
aligned: true
additive: true
behind: false
- Image Path -
C:\Users\art\dot.png
