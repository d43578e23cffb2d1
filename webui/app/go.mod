// This file keeps `go ./...` out of node_modules.
module kalo/webui/app
