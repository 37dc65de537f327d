package repo

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// sizeArrays makes a connection find room for a column at once. pgx would grow its buffer by a quarter
// at a time, and so copy each document several times.
func sizeArrays(_ context.Context, conn *pgx.Conn) error {
	if array, ok := conn.TypeMap().TypeForOID(pgtype.TextArrayOID); ok {
		conn.TypeMap().RegisterType(&pgtype.Type{Name: array.Name, OID: array.OID, Codec: sizedCodec{array.Codec}})
	}
	return nil
}

type sizedCodec struct{ pgtype.Codec }

func (c sizedCodec) PlanEncode(types *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ok := value.([]string); ok {
		return sizedPlan{c.Codec.PlanEncode(types, oid, format, pgtype.FlatArray[string]{})}
	}
	return c.Codec.PlanEncode(types, oid, format, value)
}

type sizedPlan struct{ pgtype.EncodePlan }

func (p sizedPlan) Encode(value any, out []byte) ([]byte, error) {
	const header, perItem = 20, 4
	column, _ := value.([]string)
	size := header
	for _, item := range column {
		size += perItem + len(item)
	}
	return p.EncodePlan.Encode(pgtype.FlatArray[string](column), slices.Grow(out, size))
}
