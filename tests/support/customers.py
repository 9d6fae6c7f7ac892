"""A small customer list, with the faults that real ones have. The first column says who each row is."""

import csv
import io

CUSTOMERS = """who,Name,Street,Town,Phone,Email
marta,Marta Kowalczyk,14 Birch Avenue,Leeds,0113 496 0721,marta.k@example.org
marta,"Kowalczyk, Marta",14 Birch Ave,Leeds,01134960721,
marta,Marta Kowalczik,14 Birch Avenue,LEEDS,Not provided,marta.k@example.org
piotr,Piotr Kowalczyk,14 Birch Avenue,Leeds,0113 496 0721,piotr77@example.com
devi,Devi Raman,3 Quarry Close,Bristol,0117 496 0048,Not provided
devi,Dr Devi Raman,"3, Quarry Cl.",Bristol,,d.raman@example.net
owen,Owen Pryce,88 Harbour Road,Cardiff,Not provided,Not provided
lena,Lena Fischer,Not provided,Cardiff,Not provided,Not provided
john1,John Smith,5 Station Road,Leeds,0113 496 0310,jsmith@example.com
john2,John Smith,201 Canal Street,Glasgow,0141 496 0977,john.smith@example.net
tomas,Tomás Ó Briain,7 Abbey Lane,Belfast,028 9649 6015,tomas@example.org
tomas,Tomas O'Briain,7 Abbey Ln,Belfast,(028) 9649-6015,tomas@example.org
aiko,Aiko Tanaka,9 Quarry Close,Bristol,0117 496 0592,aiko.t@example.com
sam,Samuel Adeyemi,42 Orchard Way,Reading,0118 496 0266,sam.adeyemi@example.com
sam,Sam Adeyemi,42 Orchard Way,Reading,0118 496 0266,
ruth,Ruth Goldberg,16 Birch Avenue,Leeds,0113 496 0834,ruthg@example.org
"""
ROWS = list(csv.DictReader(io.StringIO(CUSTOMERS)))
WHO = [row.pop("who") for row in ROWS]
COPIES = [[0, 1, 2], [4, 5], [10, 11], [13, 14]]
