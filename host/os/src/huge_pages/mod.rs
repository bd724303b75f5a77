//! Memory in huge pages, where the system gives them. Clearing one takes as long as 60 of the 512
//! page faults that it can spare.

mod heap;

use std::{io, ptr};

pub use heap::HeadStart;

const HUGE_PAGE: usize = 2 << 20;

/// Addresses between two guards. All but the part that has been [opened](Self::open) fault.
pub struct Reservation {
    mapping: *mut u8,
    mapped: usize,
    start: *mut u8,
    capacity: usize,
}

// SAFETY: it owns its mapping, and gives out nothing but a raw pointer.
#[allow(unsafe_code)]
unsafe impl Send for Reservation {}
// SAFETY: as above.
#[allow(unsafe_code)]
unsafe impl Sync for Reservation {}

#[allow(unsafe_code)]
impl Reservation {
    /// Reserves `capacity` bytes, with at least `guard` more on each side. The first huge page comes
    /// after `lead` of them, which are whole small pages.
    pub fn new(capacity: usize, guard: usize, lead: usize) -> io::Result<Self> {
        let parts = [guard, HUGE_PAGE, capacity, guard];
        let mapped = parts.into_iter().try_fold(0, usize::checked_add);
        let mapped = mapped.ok_or(io::ErrorKind::OutOfMemory)?;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping, at an address of the system's choice, overlaps nothing.
        let mapping = unsafe { libc::mmap(ptr::null_mut(), mapped, libc::PROT_NONE, flags, -1, 0) };
        if mapping == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let start = mapping.map_addr(|at| (at + guard + lead).next_multiple_of(HUGE_PAGE) - lead);
        // SAFETY: the range is inside the mapping. If the advice is refused, pages are small.
        unsafe { libc::madvise(start, capacity, libc::MADV_HUGEPAGE) };
        Ok(Self { mapping: mapping.cast(), mapped, start: start.cast(), capacity })
    }

    /// Makes the first `len` bytes usable. Those that were not read as zeros.
    pub fn open(&mut self, len: usize) -> io::Result<()> {
        if len > self.capacity {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        // SAFETY: the range is inside the mapping, and only gains rights.
        match unsafe { libc::mprotect(self.start.cast(), len, libc::PROT_READ | libc::PROT_WRITE) }
        {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }
}

impl Drop for Reservation {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and pointers into it may not outlive us.
        unsafe { libc::munmap(self.mapping.cast(), self.mapped) };
    }
}
