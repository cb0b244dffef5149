# A clinic and a lab cluster their patients without showing each other a value.
# They hold different columns about the same made-up people, who fall into three groups of
# different density. Some patients never went to the lab, and three results have a gap.
sites:
  - {name: clinic, table: data/ddbc-clinic.csv}
  - {name: lab, table: data/ddbc-lab.csv, rename: {subject: patient}}
protocol: {name: ddbc}
