//! Connects the verifier to `verifier/worker.js`, and to the C library that the URL parser needs.

#![expect(unsafe_code, reason = "it calls the browser and the C library")]

use std::alloc::{GlobalAlloc, Layout};

use refseal_web::{Browser, MessageKind};

#[link(wasm_import_module = "browser")]
unsafe extern "C" {
    /// Writes up to `length` bytes to `buffer`, and gives their number, or -1.
    fn read_file(file: u32, offset: f64, buffer: *mut u8, length: usize) -> isize;
    /// Copies `length` bytes from `bytes`.
    fn send_message(message: u32, bytes: *const u8, length: usize);
}

unsafe extern "C" {
    fn aligned_alloc(alignment: usize, size: usize) -> *mut u8;
    fn realloc(block: *mut u8, size: usize) -> *mut u8;
    fn free(block: *mut u8);
}

/// Rust's own allocator and C's would each take the same memory for theirs, so both use C's.
struct Malloc;

/// What `malloc` aligns to in WebAssembly.
const ALIGNMENT: usize = 16;

// SAFETY: each block comes from the C library with its layout's size and alignment, and goes back there.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { aligned_alloc(layout.align(), layout.pad_to_align().size()) }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { free(block) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if layout.align() <= ALIGNMENT {
            return unsafe { realloc(block, size) };
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                free(block);
            }
            moved
        }
    }
}

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

fn read(file: u32, offset: u64, buffer: &mut [u8]) -> Option<usize> {
    // SAFETY: the worker writes only within `buffer`, and keeps no pointer to it.
    unsafe { read_file(file, offset as f64, buffer.as_mut_ptr(), buffer.len()) }.try_into().ok()
}

fn send(message: MessageKind, bytes: &[u8]) {
    // SAFETY: the worker only reads `bytes`, and keeps no pointer to them.
    unsafe { send_message(message as u32, bytes.as_ptr(), bytes.len()) }
}

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        send(MessageKind::Refusal, format!("this is a fault in refseal: {panic}").as_bytes());
    }));
    refseal_web::run(Browser { read, send });
}
