;; What webkit.js calls in place of `memory.copy` and `memory.fill`. The instructions are two or three times as fast
;; as these loops, so they still serve every range that they will accept.

(func $memory.copy (param $to i32) (param $from i32) (param $count i32)
  (if (i32.and
        (call $is_in_known_pages (local.get $to) (local.get $count))
        (call $is_in_known_pages (local.get $from) (local.get $count)))
    (then (memory.copy (local.get $to) (local.get $from) (local.get $count)))
    (else (call $copy_by_stores (local.get $to) (local.get $from) (local.get $count)))))

(func $memory.fill (param $to i32) (param $byte i32) (param $count i32)
  (if (call $is_in_known_pages (local.get $to) (local.get $count))
    (then (memory.fill (local.get $to) (local.get $byte) (local.get $count)))
    (else (call $fill_by_stores (local.get $to) (local.get $byte) (local.get $count)))))

;; `memory.size` is as stale as the bound of the two instructions. In pages, since 4 GiB does not fit 32 bits.
(func $is_in_known_pages (param $start i32) (param $count i32) (result i32)
  (i32.lt_u
    (i32.shr_u (i32.sub (i32.add (local.get $start) (local.get $count)) (i32.const 1)) (i32.const 16))
    (memory.size)))

(func $copy_by_stores (param $to i32) (param $from i32) (param $count i32)
  (local $done i32)
  ;; A target that starts inside the source is written backwards.
  (if (i32.lt_u (i32.sub (local.get $to) (local.get $from)) (local.get $count)) (then
    (loop $backwards
      (local.set $count (i32.sub (local.get $count) (i32.const 1)))
      (i32.store8 (i32.add (local.get $to) (local.get $count))
        (i32.load8_u (i32.add (local.get $from) (local.get $count))))
      (br_if $backwards (local.get $count)))
    (return)))
  (loop $vectors
    (if (i32.ge_u (i32.sub (local.get $count) (local.get $done)) (i32.const 16)) (then
      (v128.store (i32.add (local.get $to) (local.get $done))
        (v128.load (i32.add (local.get $from) (local.get $done))))
      (local.set $done (i32.add (local.get $done) (i32.const 16)))
      (br $vectors))))
  (loop $bytes
    (if (i32.lt_u (local.get $done) (local.get $count)) (then
      (i32.store8 (i32.add (local.get $to) (local.get $done))
        (i32.load8_u (i32.add (local.get $from) (local.get $done))))
      (local.set $done (i32.add (local.get $done) (i32.const 1)))
      (br $bytes)))))

(func $fill_by_stores (param $to i32) (param $byte i32) (param $count i32)
  (loop $vectors
    (if (i32.ge_u (local.get $count) (i32.const 16)) (then
      (local.set $count (i32.sub (local.get $count) (i32.const 16)))
      (v128.store (i32.add (local.get $to) (local.get $count)) (i8x16.splat (local.get $byte)))
      (br $vectors))))
  (loop $bytes
    (if (local.get $count) (then
      (local.set $count (i32.sub (local.get $count) (i32.const 1)))
      (i32.store8 (i32.add (local.get $to) (local.get $count)) (local.get $byte))
      (br $bytes)))))
