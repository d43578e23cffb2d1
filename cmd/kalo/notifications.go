package main

func (a *app) wireNotifications() {}
