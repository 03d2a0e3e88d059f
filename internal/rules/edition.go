package rules

// Edition is that of the rules as this release plays them. Each record names the one that decided it, so a
// correction changes nobody's past, and old records can still be decided again.
//
//   - 0 is the first release.
//   - 1 keeps a long absence through a brief one, sells nothing that would give nothing, ends an occurrence of whole
//     days by the local clock, moves a running instance's end with its schedule, and reports every change. It also
//     keeps what only formulas read: runs, streaks and the total of redemptions.
const Edition = 1

// SetEdition says under which edition a player's next events are made, or were.
func SetEdition(p *Player, edition int) {
	goesBack := edition == 0 && !p.isFirstEdition()
	p.Edition = edition
	if !goesBack {
		return
	}
	// A worker of the first release keeps none of this, and its snapshot must match.
	for _, in := range p.Instances {
		in.News, in.EarnedBeforeRun = News{}, nil
		for id, use := range in.Offers {
			in.Offers[id] = Offer{Ready: use.Ready, Used: use.Used, Resets: use.Resets}
		}
	}
}

func (p *Player) isFirstEdition() bool { return p.Edition == 0 }
