# Commands for kernels on lanekit's emulator. Load them with gdb -x lanekit.gdb.

# One host thread runs the blocks, in order, so that stepping stays in one place.
set environment LANEKIT_THREADS=1

define lane-break
  break $arg0 if lk_emu_running.block && lk_emu_running.lane && lk_emu_running.block->id[0] == $arg1 && lk_emu_running.lane->thread == $arg2
end
document lane-break
Stop at a line in one lane alone: lane-break FILE:LINE BLOCK THREAD
BLOCK is lk_block_id(LK_X), and THREAD is lk_thread_id().
end

define lane
  printf "block (%d, %d, %d), thread %d\n", lk_emu_running.block->id[0], lk_emu_running.block->id[1], lk_emu_running.block->id[2], lk_emu_running.lane->thread
end
document lane
Print which lane is running.
end
