package config

import (
	"net/http"
	"sync"

	"github.com/spf13/pflag"
)

// Source answers from the flags, the environment and the home's files.
// It is safe for concurrent use.
type Source struct {
	home   Home
	flags  *pflag.FlagSet
	client *http.Client

	mu       sync.Mutex // guards the files and settings, and is held through a save
	config   file[configFile]
	options  file[map[string]any]
	models   file[modelsFile]
	auth     file[authFile]
	master   file[[]byte]
	mcp      file[[]MCPServer]
	switches file[map[string]bool]
	channels file[map[string]channelEntry]
	settings *loadedSettings
	// Features keep these, and report their problems. They are read here only to be masked.
	feedKeys, hookKeys file[map[string]string]
	joinSecret         file[string]

	commands commandCache
	copies   [3]copyFinder
}

// NewSource returns a Source, and reads nothing yet. Of flags, which may be
// nil, those named listen, model, mode and workspace are settings.
func NewSource(home Home, flags *pflag.FlagSet) *Source {
	s := &Source{home: home, flags: flags}
	s.config = file[configFile]{path: home.Join("config.yaml"), parse: s.parseConfig}
	s.options = file[map[string]any]{path: home.Join("agent", "settings.json"), parse: fromJSON(s.parseOptions)}
	s.models = file[modelsFile]{path: home.Join("agent", "models.json"), parse: fromJSON(parseModels)}
	s.auth = file[authFile]{path: home.Join("agent", "auth.json"), parse: fromJSON(parseAuth)}
	s.master = file[[]byte]{path: home.Join("master.key"), parse: parseMasterKey}
	s.mcp = file[[]MCPServer]{path: home.Join("agent", "mcp.json"), parse: fromJSON(parseMCP)}
	s.switches = file[map[string]bool]{path: home.Join("agent", "tool-switches.json"), parse: fromJSON(parseSwitches)}
	s.channels = file[map[string]channelEntry]{path: home.Join("agent", "channels.json"), parse: fromJSON(parseChannels)}
	s.feedKeys = file[map[string]string]{path: home.Join("feeds", "secrets.json"), parse: fromJSON(parseNamedKeys)}
	s.hookKeys = file[map[string]string]{path: home.Join("agent", "schedule-hooks.json"), parse: fromJSON(parseNamedKeys)}
	s.joinSecret = file[string]{path: home.Join("agent", "join-secret"), parse: parseJoinSecret}
	s.copies = [...]copyFinder{{dir: string(home)}, {dir: home.Join("agent")}, {dir: home.Join("feeds"), named: true}}
	s.client = &http.Client{Transport: newTransport(s)}
	return s
}

// Home returns the home that s reads.
func (s *Source) Home() Home { return s.home }

// Problems returns one sentence for each broken or misnamed file, and each unknown key.
func (s *Source) Problems() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings := s.loadSettings()
	s.refreshProviders()
	s.mcp.refresh()
	s.switches.refresh()
	s.channels.refresh()
	var problems []string
	for _, err := range []error{s.config.err, s.options.err, settings.err, s.models.err, s.auth.err, s.master.err, s.mcp.err, s.switches.err, s.channels.err} {
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	for _, warning := range s.config.value.warnings {
		problems = append(problems, s.config.path+": "+warning)
	}
	for _, warning := range s.models.value.warnings {
		problems = append(problems, s.models.path+": "+warning)
	}
	return append(problems, s.misnamed()...)
}
