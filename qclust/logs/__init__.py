"""Log lines become templates, such as `Failed password for <*> from <*>`. `stages` calls these in order:

entries    each document's level and message, out of fields, JSON, logfmt and stack `traces`
forms      each message without its header (`headers`), and with its plain values masked (`values`)
merging    which words are values too, since they vary among forms that are otherwise alike
templates  the text that an event's forms share, and what fills its slots

`words` has the words that tell events apart. It, `headers` and `traces` are light, since the file reader uses them.
"""
