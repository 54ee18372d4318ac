def rows_away(board):
    return sum(abs((tile - 1) // 3 - cell // 3) for cell, tile in enumerate(board) if tile)
