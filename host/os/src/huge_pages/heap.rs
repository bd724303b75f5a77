//! An allocator for processes that live a few milliseconds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{HUGE_PAGE, Reservation};

/// A larger block is likely to be freed and used again, which only the system's allocator can do.
const MAX_BLOCK: usize = 128 << 10;

/// Hands out one huge page in order, and leaves all that comes after to the system's allocator.
///
/// A short hook needs no more, and so pays for one page fault instead of 150.
pub struct HeadStart {
    page: OnceLock<Option<Reservation>>,
    used: AtomicUsize,
}

impl HeadStart {
    #[allow(clippy::new_without_default, reason = "an allocator is a static")]
    pub const fn new() -> Self {
        Self { page: OnceLock::new(), used: AtomicUsize::new(0) }
    }

    fn take(&self, layout: Layout) -> Option<*mut u8> {
        let start = |used: usize| used.next_multiple_of(layout.align());
        let fits =
            |end: &usize| layout.size().max(layout.align()) <= MAX_BLOCK && *end <= HUGE_PAGE;
        let end = |used| start(used).checked_add(layout.size()).filter(fits);
        let used = self.used.try_update(Relaxed, Relaxed, end).ok()?;
        let page = self.page.get_or_init(|| {
            let mut page = Reservation::new(HUGE_PAGE, 0, 0).ok()?;
            page.open(HUGE_PAGE).ok().map(|()| page)
        });
        Some(page.as_ref()?.start().wrapping_add(start(used)))
    }

    fn owns(&self, block: *mut u8) -> bool {
        let page = self.page.get().and_then(Option::as_ref);
        page.is_some_and(|page| block.addr().wrapping_sub(page.start().addr()) < HUGE_PAGE)
    }
}

// SAFETY: each byte of the page is handed out once at most, so its blocks never overlap and start as
// zeros. The page is aligned to its size, so an aligned offset is an aligned address.
// Every other block is the system's. Nothing here allocates or panics.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for HeadStart {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        self.take(layout).unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        self.take(layout).unwrap_or_else(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !self.owns(block) {
            // SAFETY: the system gave it out.
            unsafe { System.dealloc(block, layout) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and the size, and a new block overlaps no old one.
        unsafe {
            if !self.owns(block) {
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
            }
            moved
        }
    }
}

#[test]
#[allow(unsafe_code)]
fn blocks_are_aligned_zeroed_and_apart_on_both_sides_of_the_pages_end() {
    let heap = HeadStart::new();
    let layout =
        |nth: usize| Layout::from_size_align(1 + nth * 997 % 9000, 1 << (nth % 23)).unwrap();
    // SAFETY: each block is used within its size, and freed once with its layout.
    unsafe {
        let grown = |nth: usize| {
            let (block, size) = (heap.alloc_zeroed(layout(nth)), layout(nth).size());
            assert!(std::slice::from_raw_parts(block, size).iter().all(|byte| *byte == 0));
            assert_eq!(block.addr() % layout(nth).align(), 0);
            block.write_bytes(nth as u8, size);
            heap.realloc(block, layout(nth), 2 * size)
        };
        let blocks: Vec<_> = (0..600).map(grown).collect();
        assert!(heap.owns(blocks[0]) && !heap.owns(blocks[599]));
        for (nth, block) in blocks.into_iter().enumerate() {
            let (size, align) = (layout(nth).size(), layout(nth).align());
            assert!(std::slice::from_raw_parts(block, size).iter().all(|it| *it == nth as u8));
            heap.dealloc(block, Layout::from_size_align(2 * size, align).unwrap());
        }
    }
}
