class _Real:
    def unwind(self): pass


def opened(): return _opened
def drift(): pass
