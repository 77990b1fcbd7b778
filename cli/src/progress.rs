//! A progress bar on standard error, for long work on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Work that is over sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// A bar that counts `unit`s, and clears itself when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(doing: &'static str, unit: &str) -> Self {
        let template =
            format!("{{prefix}} [{{bar:30}}] {{human_pos}}/{{human_len}} {unit}, {{elapsed}}");
        let style = ProgressStyle::with_template(&template)
            .expect("the template is valid")
            .progress_chars("=> ");
        let bar = ProgressBar::hidden()
            .with_style(style)
            .with_prefix(doing)
            .with_finish(ProgressFinish::AndClear);
        if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
            let waiting = bar.downgrade();
            std::thread::spawn(move || {
                std::thread::sleep(PATIENCE);
                if let Some(bar) = waiting.upgrade() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        Self(bar)
    }

    /// Runs `print` with the bar off the screen.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}

impl refseal_manifest::Progress for Bar {
    fn start(&self, total: u64) {
        self.0.set_position(0);
        self.0.set_length(total);
    }

    fn advance(&self, done: u64) {
        self.0.inc(done);
    }
}
