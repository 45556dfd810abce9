def twice(test):
    def repeated(self):
        test(self)
        test(self)

    return repeated
