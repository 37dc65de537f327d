package stored_test

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/format/backup"
	"github.com/berth/berth/internal/repo"
)

// unreached lists the stored fields that no record of an export sets, apart from those beneath another such field.
func unreached(t *testing.T, export []byte) []string {
	kinds, reached := new(repo.Store).Kinds(), map[string]bool{}
	for _, kind := range kinds {
		visit(reflect.ValueOf(kind.New()), reached)
	}
	must(backup.Read(bytes.NewReader(export), func(table string, text jsontext.Value) error {
		record := kinds[slices.IndexFunc(kinds, func(k ledger.Kind) bool { return k.Name == table })].New()
		err := json.Unmarshal(text, record)
		visit(reflect.ValueOf(record), reached)
		return err
	}))(t)
	maps.DeleteFunc(reached, func(_ string, set bool) bool { return set })
	return slices.Sorted(maps.Keys(reached))
}

func visit(v reflect.Value, reached map[string]bool) {
	switch v.Kind() {
	case reflect.Pointer:
		visit(v.Elem(), reached)
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			visit(item, reached)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if tag := field.Tag.Get("json"); tag != "" && tag != "-" {
				name := v.Type().String() + "." + field.Name
				reached[name] = reached[name] || !value.IsZero()
			}
			if field.IsExported() {
				visit(value, reached)
			}
		}
	default:
	}
}
