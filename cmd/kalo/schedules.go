package main

import "kalo/actors/tool/shell"

func (a *app) wireSchedules(*shell.Runner) {}
