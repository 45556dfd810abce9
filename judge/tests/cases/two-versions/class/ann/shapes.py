def area(w, h):
    pass
