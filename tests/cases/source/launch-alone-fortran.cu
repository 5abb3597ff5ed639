integer, parameter :: nx = 70, ny = 44
type(dim3) :: grid, tBlock
tBlock = dim3(32, 8, 1)  ! x first
grid = dim3(ceiling(real(NX) / tblock%x), &
            ceiling(real(ny) / tBlock%y), 1)
call increment<<<grid, tBlock>>>(a_d, b)
