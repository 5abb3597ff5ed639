import math
from numba import cuda

height, width = 44, 70  # Rows first.
threads = 16, 8
blocks_x = math.ceil(width / threads[0])
blocks_y = -(-height // threads[1])
shade[(blocks_x, blocks_y), threads](image)
