package main

func (a *app) wireReminders() {}
