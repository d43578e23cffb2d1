package main

func (a *app) wireMCP() {}
