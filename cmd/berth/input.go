package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/text/transform"

	"github.com/berth/berth/internal/format/body"
)

// maxInput bounds a file that is held in memory. It is twice the largest body that the server takes.
const maxInput = 64 << 20

// inputName is what messages call a file.
func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// readBytes reads a file, or for - standard input.
func readBytes(cmd *cobra.Command, path string) ([]byte, error) {
	in := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, maxInput+1))
	if len(data) > maxInput {
		return nil, invalid("%s is past the limit of %d MiB", inputName(path), maxInput>>20)
	}
	return data, err
}

// readText is readBytes as UTF-8, without a byte order mark.
func readText(cmd *cobra.Command, path string) ([]byte, error) {
	data, err := readBytes(cmd, path)
	if err == nil {
		data, _, err = transform.Bytes(body.UTF8(), data)
	}
	return data, err
}

// toJSON takes one document of JSON or YAML.
func toJSON(text []byte) (jsontext.Value, error) {
	if jsontext.Value(text).IsValid() {
		return bytes.TrimSpace(text), nil
	}
	converted, err := body.FromYAML(text)
	if err != nil {
		return nil, invalid("%s", strings.Replace(err.Error(), "the body is not YAML", "it is neither YAML nor JSON", 1))
	}
	return converted, nil
}

// object is a JSON object whose members are passed on unread.
type object = map[string]jsontext.Value

func toObject(document jsontext.Value) (members object, _ error) {
	if document.Kind() != '{' {
		return nil, invalid("must be a mapping of fields to values")
	}
	err := body.Decode(document, &members)
	return members, err
}

// encode is for values made of text, numbers and JSON, which always have a JSON form.
func encode(v any) jsontext.Value {
	text, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return text
}

// withJSON reads a file of one document, and names the file in whatever goes wrong with it.
func withJSON(cmd *cobra.Command, path string, use func(jsontext.Value) error) error {
	text, err := readText(cmd, path)
	if err != nil {
		return err
	}
	document, err := toJSON(text)
	if err == nil {
		err = use(document)
	}
	return within(inputName(path), err)
}

// within says where an error came from.
func within(where string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", where, err)
}

const jsonType = "application/json"
