//! A host that stands still, as under SIGSTOP or on a suspended laptop.

use std::time::Duration;

use nix::sys::signal::Signal;
use taskwatch_testkit::Keyring;

use crate::holder::Holder;
use crate::support::{Cli, id_of};

const CALLS: usize = 5;
const TIMEOUT: Duration = Duration::from_secs(10);

#[tokio::test]
async fn replies_that_arrive_while_the_host_is_stopped_beat_their_timeout() {
    let cli = Cli::new(Keyring::Absent);
    let holders = [Holder::stdio(&cli, "local"), Holder::http(&cli, "web").await];
    let timeout = format!("{}s", TIMEOUT.as_secs());
    let start =
        |server| id_of(&cli.json(&["run", server, "hold", "--timeout", &timeout, "--detach"]));
    let runs: Vec<_> = ["local", "web"].repeat(CALLS).into_iter().map(start).collect();
    holders.iter().for_each(|holder| holder.wait_until_holding(CALLS));

    let host = cli.host();
    host.signal(Signal::SIGSTOP);
    let answered = std::panic::catch_unwind(|| holders.iter().for_each(|it| it.answer(CALLS)));
    tokio::time::sleep(TIMEOUT + Duration::from_secs(1)).await;
    // Also after a failure, since the `quit` at the end would wait for a stopped host.
    host.signal(Signal::SIGCONT);
    answered.unwrap();

    for run in runs {
        assert_eq!(cli.run_when(&run, |run| run["state"] != "working")["state"], "completed");
    }
}
