//! A time limit on calls that may not be able to stop themselves.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::Alarm;

type End = Arc<dyn Fn() + Send + Sync>;

static END: Mutex<Option<End>> = Mutex::new(None);

/// From now on, calls need not be able to stop. If one is still running at its [`Deadline`], `end` is
/// called, and must see that the process ends. Only the owner of the process may choose that.
pub fn end_overruns_with(end: impl Fn() + Send + Sync + 'static) {
    *END.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(end));
}

/// Whether an overrun [ends](end_overruns_with) this process.
pub fn ends_overruns() -> bool {
    end().is_some()
}

fn end() -> Option<End> {
    END.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

pub struct Deadline {
    pub at: Instant,
    is_in_call: Arc<AtomicBool>,
    _alarm: Alarm,
}

impl Deadline {
    /// When `time` has passed, calls `interrupt`, and may [end the process](end_overruns_with).
    pub fn after(time: Duration, interrupt: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        let (at, is_in_call) = (Instant::now() + time, Arc::new(AtomicBool::new(false)));
        let watched = Arc::clone(&is_in_call);
        let ring = move || {
            let end = end().filter(|_| watched.load(SeqCst));
            interrupt();
            end.inspect(|end| end());
        };
        Ok(Self { at, is_in_call, _alarm: Alarm::after(time, ring)? })
    }

    /// Makes `call`, unless the time is up.
    pub fn watch<T>(&self, call: impl FnOnce() -> T) -> Option<T> {
        // In this order, a call that begins as the alarm rings is either seen or refused.
        self.is_in_call.store(true, SeqCst);
        let outcome = (Instant::now() < self.at).then(call);
        self.is_in_call.store(false, SeqCst);
        outcome
    }
}

#[test]
fn only_an_overrun_in_a_call_ends_a_process_that_has_asked_for_that() {
    static HAS_ENDED: AtomicBool = AtomicBool::new(false);
    let time_up = || {
        let (interrupt, interrupted) = std::sync::mpsc::channel();
        let deadline = Deadline::after(Duration::ZERO, move || interrupt.send(()).unwrap());
        (deadline.unwrap(), interrupted)
    };
    // Alarms ring one after another.
    let has_ended = || {
        let (_later, interrupted) = time_up();
        interrupted.recv().is_ok() && HAS_ENDED.load(SeqCst)
    };
    let overrun = || {
        // The alarms' thread is kept busy until the call has begun.
        let (release, held) = std::sync::mpsc::channel::<()>();
        let _busy = Alarm::after(Duration::ZERO, move || _ = held.recv());
        let (mut deadline, interrupted) = time_up();
        deadline.at += Duration::from_secs(3600);
        let call = || {
            drop(release);
            interrupted.recv()
        };
        assert_eq!(deadline.watch(call), Some(Ok(())));
    };
    overrun();
    end_overruns_with(|| HAS_ENDED.store(true, SeqCst));
    let (idle, interrupted) = time_up();
    interrupted.recv().unwrap();
    assert_eq!((idle.watch(|| ()), has_ended()), (None, false));
    overrun();
    assert!(has_ended());
}
