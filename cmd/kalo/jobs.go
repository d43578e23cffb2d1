package main

import "kalo/actors/tool/shell"

func (a *app) wireJobs(*shell.Runner) {}
