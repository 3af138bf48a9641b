"""Made-up tables in the shapes in which such tables are published, and what each one says.

`criteria` has each name after `+` or `-` for its direction, or after `=` for categories.
"""

from typing import NamedTuple


class Published(NamedTuple):
    text: str
    names: str
    criteria: str
    statements: int = 0
    weights: tuple[float, ...] = ()


TABLES = {
    "topsis": Published(
        """Table 2. Decision matrix,,,,
,C1,C2,C3,C4
Type,Cost,Benefit,Benefit,Cost
Weights,0.35,0.25,0.25,0.15
A1,250,16,12,5
A2,200,16,8,3
A3,300,32,16,4
A4,275,32,8,4
""",
        "A1|A2|A3|A4",
        "-C1|+C2|+C3|-C4",
        weights=(35, 25, 25, 15),
    ),
    "promethee": Published(
        """Site,Staff,Power,Building,Upkeep
Unit,people,MW,M$,M$
Min/Max,min,max,min,min
Weight,1,1,1,1
Preference function,II,III,V,IV
q,10,-,50,1
p,-,30,500,6
Italy,80,90,600,5.4
Belgium,65,58,200,9.7
Germany,83,60,400,7.2
Sweden,40,80,1000,7.5
""",
        "Italy|Belgium|Germany|Sweden",
        "-Staff|+Power|-Building|-Upkeep",
        weights=(25, 25, 25, 25),
    ),
    "electre": Published(
        """Car;Price;Speed;Fuel
Alba;18,3;182;7,1
Brio;15,3;176;6,2
Ceto;17,0;195;8,4
Dune;21,5;209;7,9
;;;
Weight;5;3;4
Indifference threshold;0,5;2;0,1
Preference threshold;3;10;0,5
Veto threshold;4;30;2
Direction;min;max;min
""",
        "Alba|Brio|Ceto|Dune",
        "-Price|+Speed|-Fuel",
        weights=(500 / 12, 300 / 12, 400 / 12),
    ),
    "arrows": Published(
        "Method,Accuracy ↑,Drift ↓,Params (M) ↓\nLinear,71.2,0.31,0.1\nForest,80.4,0.22,3.5\n"
        "Boosted,83.9,0.27,1.2\n",
        "Linear|Forest|Boosted",
        "+Accuracy ↑|-Drift ↓|-Params (M) ↓",
    ),
    "ideal rows": Published(
        """Material,Density,Strength,Price
Steel,7.85,415,0.9
Aluminium,2.7,276,2.4
Titanium,4.43,880,21.5
Composite,1.6,600,34.2
Brass,8.5,345,5.6
A+,1.6,880,0.9
A-,8.5,276,34.2
""",
        "Steel|Aluminium|Titanium|Composite|Brass",
        "+Density|+Strength|-Price",
    ),
    "signs": Published(
        "Alternatives,K1,K2,K3\nTypes,1,-1,1\nwj,0.5,0.3,0.2\nP1,12,340,7\nP2,15,410,6\nP3,9,290,8\n",
        "P1|P2|P3",
        "+K1|-K2|+K3",
        weights=(50, 30, 20),
    ),
    "scorecard": Published(
        """Vendor scorecard 2026,,,,
,,,,
Criteria,Weight,Northwind,Contour,Fabric
Price,30%,4,3,5
Quality,25%,5,4,2
Delivery time,25%,3,5,4
Support,20%,2,4,3
Total,100%,3.6,3.95,3.6
""",
        "Northwind|Contour|Fabric",
        "+Price|+Quality|+Delivery time|+Support",
        weights=(30, 25, 25, 20),
    ),
    "weights in titles": Published(
        """No.,Bidder,Technical (40%),Team (25%),Commercial (35%),Total score,Rank
1,Orion Ltd,82,70,90,81.8,1
2,Pavo AG,90,85,60,78.25,2
3,Lupus SA,65,60,95,74.25,3
""",
        "Orion Ltd|Pavo AG|Lupus SA",
        "+Technical (40%)|+Team (25%)|+Commercial (35%)",
        2,
        (40, 25, 35),
    ),
    "tender with a preamble": Published(
        """Project:,Archive,,,
Budget:,500000,,,
,,,,
Bidder,Price,Delivery,Warranty,Certified
Aster,"$412,000",90 days,2 years,Yes
Lyra,"$389,500",100-130 days,1 year,No
Norma,"$455,000",60 days,n/a,Yes
,,,,
Prices exclude tax.,,,,
""",
        "Aster|Lyra|Norma",
        "-Price|-Delivery|+Warranty|+Certified",
    ),
    "two header rows": Published(
        """,Economic,,Technical,
Supplier,Price (EUR),Fee (EUR),Quality,Capacity
Ash,120,15,8,400
Birch,95,22,6,650
Cedar,140,9,9,300
Average,118.3,15.3,7.7,450
""",
        "Ash|Birch|Cedar",
        "-Price (EUR)|-Fee (EUR)|+Quality|+Capacity",
    ),
    "german": Published(
        """Anbieter;Preis (min);Qualität (max);Lieferzeit (min)
Müller;1.250;8;14
Schäfer;980;6;21
Özdemir;1.420;9;7
Gewichtung;50;30;20
""",
        "Müller|Schäfer|Özdemir",
        "-Preis (min)|+Qualität (max)|-Lieferzeit (min)",
        weights=(50, 30, 20),
    ),
    "words": Published(
        "Tool,Usability,Support,Hosting,Cost\nAce,Good,High,cloud,30\nBit,Poor,Low,local,10\n"
        "Cog,Excellent,Medium,cloud,55\nDot,Fair,High,local,25\n",
        "Ace|Bit|Cog|Dot",
        "+Usability|+Support|=Hosting|-Cost",
    ),
    "universities": Published(
        """Rank,Institution,Country,Teaching,Research,Overall
1,Aldmoor,North,96.6,99.1,97.9
=2,Brightwell,South,94.2,95.0,94.6
=2,Carrow,North,93.0,96.2,94.6
4,Dunmere,South,80.3,85.5,82.9
201–250,Eastleigh,North,51.2,48.8,49.0–52.3
201–250,Fenwick,South,47.7,53.0,49.0–52.3
1001+,Garth,North,20.1,15.4,10.7–25.0
""",
        "Aldmoor|Brightwell|Carrow|Dunmere|Eastleigh|Fenwick|Garth",
        "=Country|+Teaching|+Research",
        6,
    ),
    "cities": Published(
        "Position\tCity\tRent\tSafety\tCommute (min)\n1st\tAvon\t€950\t82\t24\n"
        "T2\tBrook\t€780\t70\t31\n"
        "T2\tCliff\t€1100\t88\t22\n4th\tDale\t€1250\t61\t45\nSource: a survey\n",
        "Avon|Brook|Cliff|Dale",
        "-Rent|+Safety|-Commute (min)",
        3,
    ),
    "laptops": Published(
        """,LaptopID,Maker,Ram,Weight,Battery life (min),Price
0,101,Acme,8GB,1.37kg,600,1339.69
1,102,Acme,16GB,1.83kg,540,2537.45
2,105,Bolt,8GB,1.86kg,420,575.00
3,109,Bolt,4GB,2.1kg,380,400.00
""",
        "101|102|105|109",
        "=Maker|+Ram|-Weight|+Battery life (min)|-Price",
    ),
    "comparison sheet": Published(
        ",Phone A,Phone B,Phone C\nPrice,799,649,999\nBattery,4500,5000,4200\n"
        "Screen,6.1,6.5,6.7\nStorage,128,64,256\n",
        "Phone A|Phone B|Phone C",
        "-Price|+Battery|+Screen|+Storage",
    ),
    "bare matrix": Published(
        "250\t16\t12.5\n200\t16\t8.1\n300\t32\t16.4\n275\t32\t8.9\n",
        "1|2|3|4",
        "+column1|+column2|+column3",
    ),
    "years": Published(
        "Fund,2023,2024,2025\nAlder,4.1,6.3,2.2\nBeech,7.5,-1.2,5.0\nCork,3.3,3.4,3.1\n",
        "Alder|Beech|Cork",
        "+2023|+2024|+2025",
    ),
    "working sheet": Published(
        """Flat,Rent,Area,,Criterion,Weight
Elm Road,900,54,,Rent,0.6
Oak Lane,1150,71,,Area,0.4
Fir Court,780,42,,,
Yew Close,990,66,,,
""",
        "Elm Road|Oak Lane|Fir Court|Yew Close",
        "-Rent|+Area",
    ),
    "steps below": Published(
        """Step 1: decision matrix,,,
Robot,Load,Speed,Cost
R1,60,2.5,4200
R2,6.4,1.0,3000
R3,10,1.7,3600
,,,
Step 2: normalised,,,
Robot,Load,Speed,Cost
R1,1,1,0.71
R2,0.11,0.4,1
R3,0.17,0.68,0.83
,,,
Step 3: result,,,
Robot,Score,Rank,
R1,0.9,1,
R2,0.5,3,
R3,0.56,2,
""",
        "R1|R2|R3",
        "+Load|+Speed|-Cost",
    ),
    "sections": Published(
        "Hotel,Price,Rating\nCentre,,\nPlaza,180,8.9\nRitz,240,9.3\nCoast,,\nDune,120,8.1\n"
        "Reef,95,7.4\n",
        "Plaza|Ritz|Dune|Reef",
        "-Price|+Rating",
    ),
    "credit classes": Published(
        "Firm code,Debt,Profit,Decision\nF07,0.8,-2,reject\nF11,0.3,9,accept\nF12,0.5,4,review\n"
        "F20,0.2,?,accept\nF21,0.9,1,reject\n",
        "F07|F11|F12|F20|F21",
        "-Debt|+Profit",
        5,
    ),
    "survey export": Published(
        """ResponseId,price,comfort
Response ID,"How do you rate
the price?",How do you rate the comfort?
"{""ImportId"":""id""}","{""ImportId"":""q1""}","{""ImportId"":""q2""}"
R_1x,3,4
R_2y,5,2
R_3z,1,5
""",
        "R_1x|R_2y|R_3z",
        "-price|+comfort",
    ),
    "grouped scorecard": Published(
        "Category,Criterion,Weight,Vendor A,Vendor B\nTechnical,Functions,25,4,5\n,Links,15,3,4\n"
        "Commercial,Licence cost,40,5,2\n,Support,20,3,4\n,Total,100,4.05,3.45\n",
        "Vendor A|Vendor B",
        "+Functions|+Links|+Licence cost|+Support",
        weights=(25, 15, 40, 20),
    ),
    "names like labels": Published(
        "Entry,Interview,Test\nImpact,4,78\nMax,3,91\nMin,5,70\nRange,2,66\n",
        "Impact|Max|Min|Range",
        "+Interview|+Test",
    ),
    "extremes and letters": Published(
        "Firm,C1,C2\nAcme,250,7\nBolt,210,6\nCore,290,9\nMax,290,9\nMin,210,6\nB/C,C,B\n",
        "Acme|Bolt|Core",
        "-C1|+C2",
    ),
    "long conjoint": Published(
        """resp.id,ques,alt,age,engine,price,choice
1,1,1,34,gas,35,0
1,1,2,34,hybrid,30,1
1,2,1,34,hybrid,40,0
1,2,2,34,gas,30,1
2,1,1,51,gas,35,0
2,1,2,51,hybrid,35,1
2,2,1,51,hybrid,30,1
2,2,2,51,gas,40,0
""",
        "",
        "=engine|-price",
        4,
    ),
    "long modes": Published(
        """individual,mode,choice,wait,cost,income
1,air,no,69,59,35
1,train,no,34,31,35
1,car,yes,0,10,35
2,air,no,64,58,30
2,train,yes,14,11,30
2,car,no,0,41,30
""",
        "",
        "=mode|-wait|-cost",
        4,
    ),
    "wide trains": Published(
        """id,choiceid,choice,price_A,time_A,price_B,time_B
1,1,A,2400,150,4000,150
1,2,B,2400,150,2400,115
2,3,A,2400,115,4000,130
2,4,B,4000,130,3200,130
""",
        "",
        "-price|-time",
        4,
    ),
    "wide modes": Published(
        """choice,cost.car,cost.bus,cost.rail,time.car,time.bus,time.rail,income
car,1.5,2.3,2.4,18,26,30,40
rail,6.1,2.9,1.8,31,67,34,25
car,2.2,2.8,2.6,14,50,38,60
""",
        "",
        "-cost|-time",
        6,
    ),
}
