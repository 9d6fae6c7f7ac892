"""The scripts that are written without spaces between words."""

import regex

IDEOGRAPHS = r"\p{Han}\p{Hiragana}"
KATAKANA = r"\p{Katakana}ー"
# Thai is given by its letters and vowel signs, which leaves out its digits and its marks for "again" and "etc."
SYLLABIC = r"\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e\p{Lao}\p{Khmer}\p{Myanmar}"

UNSPACED = regex.compile(f"[{IDEOGRAPHS}{KATAKANA}{SYLLABIC}]+")
