package access

import (
	"net/netip"
	"strings"
)

// Loopback reports whether a host can only be this machine.
func Loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
