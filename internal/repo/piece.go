package repo

import "iter"

// pieceBytes is about the most that one statement carries. Postgres takes no message past 1 GiB, and neither store such a value.
const pieceBytes = 16 << 20

// pieces cuts columns of one length into runs of rows. A run ends with the row that takes it to pieceBytes.
func pieces(columns ...[]string) iter.Seq[[][]string] {
	return func(yield func([][]string) bool) {
		if len(columns) == 0 {
			return
		}
		const perValue = 4 // its length
		start, size := 0, 0
		for row := range columns[0] {
			for _, column := range columns {
				size += perValue + len(column[row])
			}
			if size < pieceBytes && row+1 < len(columns[0]) {
				continue
			}
			piece := make([][]string, len(columns))
			for i, column := range columns {
				piece[i] = column[start : row+1]
			}
			if !yield(piece) {
				return
			}
			start, size = row+1, 0
		}
	}
}
