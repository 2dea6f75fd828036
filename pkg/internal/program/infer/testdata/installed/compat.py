from kit import *
