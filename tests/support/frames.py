"""What a pandas data frame puts in its records, without pandas."""


class _NotAvailable:
    def __ne__(self, other):
        return self

    def __bool__(self):
        raise TypeError("boolean value of NA is ambiguous")


NA = _NotAvailable()
