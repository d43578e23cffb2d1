package feishu

import (
	"runtime"
	"testing"
	"testing/synctest"

	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"
)

// A bubble fails if a goroutine outlasts it. So does this test if the SDK renames a field that release needs.
func TestAReleasedClientLeavesNoGoroutine(t *testing.T) {
	synctest.Test(t, func(*testing.T) { release(larkws.NewClient("id", "secret")) })
	runtime.GC() // a finalizer that was left would send on the closed channel
}
