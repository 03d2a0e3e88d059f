package main

type analyticsCommands struct{}
