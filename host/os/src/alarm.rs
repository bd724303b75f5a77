//! Deadlines. They share one thread, since starting one costs a twentieth of a short hook.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

/// When an alarm is due, and a number that tells it from others of that moment.
type Key = (Instant, u64);

struct Schedule {
    waiting: BTreeMap<Key, Box<dyn FnOnce() + Send>>,
    /// How many have ever been set. The first starts the thread.
    count: u64,
}

static SCHEDULE: Mutex<Schedule> = Mutex::new(Schedule { waiting: BTreeMap::new(), count: 0 });
static CHANGED: Condvar = Condvar::new();

/// A call that is waiting for its time. Dropping it calls that off.
pub struct Alarm(Key);

impl Alarm {
    /// Calls `ring` on another thread. Later alarms wait until it returns.
    pub fn after(delay: Duration, ring: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        let mut schedule = schedule();
        let key = (Instant::now() + delay, schedule.count);
        if schedule.count == 0 {
            thread::Builder::new().spawn(keep_time)?;
        }
        schedule.count += 1;
        schedule.waiting.insert(key, Box::new(ring));
        drop(schedule);
        CHANGED.notify_one();
        Ok(Self(key))
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        let ring = schedule().waiting.remove(&self.0);
        // What it owns may hold an alarm too, so it goes only once the lock is free.
        drop(ring);
    }
}

fn keep_time() {
    loop {
        let mut schedule = schedule();
        let Some(next) = schedule.waiting.first_entry() else {
            drop(CHANGED.wait(schedule));
            continue;
        };
        match next.key().0.checked_duration_since(Instant::now()) {
            Some(delay) => drop(CHANGED.wait_timeout(schedule, delay)),
            None => {
                let ring = next.remove();
                drop(schedule);
                ring();
            }
        }
    }
}

fn schedule() -> MutexGuard<'static, Schedule> {
    SCHEDULE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn alarms_ring_in_order_unless_they_are_dropped() {
    let (rung, heard) = std::sync::mpsc::channel();
    let set = |millis| {
        let rung = rung.clone();
        Alarm::after(Duration::from_millis(millis), move || rung.send(millis).unwrap()).unwrap()
    };
    let [distant, _first, _second] = [3_600_000, 0, 20].map(set);
    drop((distant, rung));
    // The channel closes when the last alarm has rung or been dropped.
    assert_eq!(heard.iter().collect::<Vec<_>>(), [0, 20]);
}
