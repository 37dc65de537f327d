package body

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8 turns a file's bytes into text. It drops a byte order mark, and reads UTF-16 if the mark says so.
func UTF8() transform.Transformer { return unicode.BOMOverride(transform.Nop) }
