"""Three senses of "jaguar", in hits whose groups anyone can see."""

CARS = [
    "Jaguar car dealers near you, with new sedans in stock",
    "Used Jaguar coupes from approved car dealers",
    "Car dealers cut prices on the Jaguar sedan",
    "Compare finance offers from Jaguar car dealers",
    "Jaguar sedan review: engine, price and the best car dealers",
]
CATS = [
    "The jaguar is a big cat of the rain forest",
    "Jaguars hunt their prey at night in the rain forest",
    "Loss of rain forest threatens the jaguar and its prey",
    "Jaguar cubs filmed in the rain forest with their mother",
]
MACS = [
    "Apple ships Mac OS X Jaguar",
    "How to install Mac OS X Jaguar on an older Apple laptop",
    "Printer drivers for Mac OS X Jaguar",
]
JAGUAR = CARS + CATS + MACS
GROUPS = [set(range(5)), set(range(5, 9)), set(range(9, 12))]
NAMES = ["Jaguar car dealers", "Rain forest", "Mac OS X Jaguar"]
