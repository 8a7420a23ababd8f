package verb

import (
	"strings"
	"sync"

	"byleave/backend/action"
)

// A firm word is nearly always a verb. A loose one is often a noun as well
// ("list", "comment", "archive"), so its neighbours have a say.
const (
	firmReads = `get fetch retrieve describe show find lookup inspect explain whoami peek enumerate ls cat grep`

	looseReads = `read list search query view browse count diff compare check validate status info history logs
		stat stats statistics summary summarize summarise details metadata tree blame preview help ping health
		look see obtain return display print discover explore analyze analyse calculate compute estimate wait poll
		head tail exists locate identify determine filter overview docs geocode provide recall suggest recommend parse examine forecast
		decode encode introspect autocomplete detect geolocate whois diagnose troubleshoot`

	firmWrites = `create add update set edit modify write put patch insert upsert append prepend send publish upload save
		move rename copy duplicate clone assign unassign approve unapprove reject submit enable disable activate deactivate
		install apply attach detach invite register subscribe unsubscribe mark replace restore unarchive undelete untrash
		execute exec eval evaluate invoke start stop restart cancel retry rerun resume pause suspend grant configure manage
		generate make reopen close dismiss unstar unpin unlink unlock unfollow unwatch unblock unmute unresolve toggle
		click navigate fill press rotate renew refresh reload reboot kill pay refund buy sell transfer convert promote
		reorder init initialize login logout authorize acknowledge accept decline join leave notify mutate alter increment
		decrement provision launch spawn migrate upgrade downgrade rollback revert mkdir mv cp drag persist remember
		overwrite redeploy reindex finalize confirm ban kick claim consume dequeue enqueue pop ack switch checkout use
		synchronize synchronise escalate snooze silence respond bump override increase decrease adjust resize
		reassign reschedule resend dispatch emit broadcast enroll ingest cordon uncordon undo hide unhide
		amend finish authenticate reauthenticate signin signout signup impersonate allocate deallocate associate disassociate
		bind unbind attest withdraw redeem mint swap borrow lend repay stake unstake donate purchase unenroll
		reactivate reinstall reinstate recreate regenerate rebuild reprocess requeue resubmit reapply redo
		abort halt shutdown poweroff hibernate wake isolate unisolate quarantine remediate repair refactor rewrite
		annotate untag unlabel unflag unshare unlike unban unsnooze unsuspend unpause upvote downvote retweet repost
		encrypt compress decompress unzip instantiate materialize seed populate inject compose paste swipe tap hover
		turn tell demote delegate nominate onboard offboard teach tune finetune rearrange relocate`

	looseWrites = `post run comment reply tag label commit merge push pull release deploy build import export sync trigger
		schedule share star pin link lock follow watch block mute resolve complete open fork change scale reset store record
		book order charge vote react forward download play capture connect disconnect request call test type select
		transition draft index load backup rebase stash stage process handle perform protect flag track rate sign fix
		format scrape crawl new bookmark place log
		verify scan draw split lease reserve deposit bid boost train compile continue step mount extend setup prepare`

	firmDeletes = `delete deleteall del remove rm rmi rmdir destroy purge erase wipe revoke terminate drop truncate discard expunge prune
		uninstall unpublish deregister unregister deprovision decommission teardown clear flush flushall flushdb cleanup forget
		unprotect obliterate nuke shred evict yank undeploy autoremove undefine`

	looseDeletes = `archive trash clean empty void expire invalidate unset deletion removal`
)

var vocabulary = sync.OnceValue(func() map[string]Reading {
	known := make(map[string]Reading, 512)
	for _, group := range []struct {
		words string
		Reading
	}{
		{firmReads, Reading{Class: action.Read, Firm: true}},
		{looseReads, Reading{Class: action.Read}},
		{firmWrites, Reading{Class: action.Write, Firm: true}},
		{looseWrites, Reading{Class: action.Write}},
		{firmDeletes, Reading{Class: action.Destructive, Firm: true}},
		{looseDeletes, Reading{Class: action.Destructive}},
	} {
		for word := range strings.FieldsSeq(group.words) {
			group.Verb = word
			known[word] = group.Reading
		}
	}
	return known
})

// Set is a fixed list of words.
type Set func() map[string]struct{}

// NewSet returns the set of the space-separated words. It is built on first use.
func NewSet(words string) Set {
	return sync.OnceValue(func() map[string]struct{} {
		set := map[string]struct{}{}
		for word := range strings.FieldsSeq(words) {
			set[word] = struct{}{}
		}
		return set
	})
}

// Has reports whether word is in the set.
func (s Set) Has(word string) bool {
	_, ok := s()[word]
	return ok
}

// Match reports whether text fits a pattern in which * stands for any run of characters.
func Match(pattern, text string) bool {
	head, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		if head, rest, starred = strings.Cut(rest, "*"); !starred {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}
