def deep(): pass
def starred(): pass
