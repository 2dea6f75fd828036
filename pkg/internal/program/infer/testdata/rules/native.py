def made(): return load()
