package core

import (
	"fmt"
	"slices"
	"strings"
)

// seenFiles returns the live files in a form that can be compared. A secret that
// cannot be read back, or has no value to be compared with, is taken to be as last written.
func (o *Observed) seenFiles(want Workload) (files []File) {
	last, keepsImported := filesByPath(o.last.Files), o.keepsImportedFiles(want)
	for _, file := range o.Workload.Files {
		was := last[file.Path]
		switch {
		case !file.Secret:
		case keepsImported:
			continue
		case was.SecretVersion != "":
			file.SecretVersion = was.SecretVersion
		case file.Data == nil:
			file.SHA256 = was.canonical().SHA256
		}
		files = append(files, file)
	}
	return files
}

// keepsImportedFiles is true until a configuration sets secret files of its own.
func (o *Observed) keepsImportedFiles(want Workload) bool {
	return !slices.ContainsFunc(want.Files, File.isSecret) && !slices.ContainsFunc(o.last.Files, File.isSecret) && !o.record.TriedSecretFiles
}

// driftedFiles rewrites the written blocks to say what is held.
func (o *Observed) driftedFiles(written Workload) (blocks []File) {
	held := o.seenFiles(written)
	live, known := filesByPath(held), filesByPath(written.Files)
	for _, block := range written.Files {
		file, exists := live[block.Path]
		if !exists {
			continue
		}
		if block.canonical().Permissions != file.Permissions {
			block.Permissions = file.Permissions
		}
		block.UID, block.GID = file.UID, file.GID
		switch {
		case block.sameBytes(file):
		case block.isSecret() && file.Secret:
			block.SecretContent = Some(strings.ToValidUTF8(string(file.Data), "\uFFFD"))
		case block.isSecret():
			// What took a secret's place may be that secret.
			block = File{Path: block.Path}
		case block.Source != "" && !file.Secret:
			block.SHA256 = file.canonical().SHA256
		default:
			block = file.asWritten()
		}
		blocks = append(blocks, block)
	}
	for _, file := range held {
		if _, isKnown := known[file.Path]; !isKnown {
			blocks = append(blocks, file.asWritten())
		}
	}
	return blocks
}

// filesToWrite returns the canonical files with their bytes.
func (o *Observed) filesToWrite(want Workload) (files []File) {
	live := filesByPath(o.seenFiles(want))
	for _, block := range want.Files {
		file := block.canonical()
		file.Data = block.bytes()
		// After an unsettled update, a secret may not be the one that state says was last written.
		// But a block that only ignore_changes keeps has no write-only content to send.
		if held, exists := live[block.Path]; exists && block.sameBytes(held) && (!held.Secret || !o.record.Unsettled || file.Data == nil) {
			file.Data, file.Kept = held.Data, true
		} else if block.Source != "" {
			file.SHA256 = digestOf(file.Data) // The block's may be that of an earlier apply.
		}
		files = append(files, file)
	}
	wanted := filesByPath(want.Files)
	for _, held := range o.Workload.Files {
		if _, replaced := wanted[held.Path]; held.Secret && !replaced && o.keepsImportedFiles(want) {
			held.Kept = true
			files = append(files, held)
		}
	}
	return files
}

// needContent keeps a file from being written empty. w is written as the backend gets it.
func needContent(w Workload) error {
	for _, file := range w.Files {
		if file.Data == nil && !file.Kept {
			return fmt.Errorf("the file %s has to be written, and its content is not at hand. Put back its source or its block, or take it out of ignore_changes", file.Path)
		}
	}
	return nil
}
