package main

func (a *app) wireSkills() {}
