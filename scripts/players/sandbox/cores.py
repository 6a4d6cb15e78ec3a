"""Giving a sandbox one core, without the control groups that an ordinary user may lack."""

import errno
import os
import platform
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

# By machine: seccomp's name for it, and its numbers for `sched_setaffinity` and `setsid`.
_SYSTEM_CALLS = {"x86_64": (0xC000003E, 203, 112), "aarch64": (0xC00000B7, 122, 157)}
_IO_URING_SETUP, _FIRST_X32_CALL = 425, 0x40000000
_LOAD, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_CALL_OFFSET, _MACHINE_OFFSET = 0, 4


@contextmanager
def least_used_core() -> Iterator[int]:
    """Of all the sandboxes on this machine, whichever process started them.

    A place on a core is an abstract socket's name, which the kernel frees when its holder dies.
    """
    cores = sorted(os.sched_getaffinity(0))
    with socket.socket(socket.AF_UNIX) as place:
        for turn in count():
            core = cores[turn % len(cores)]
            try:
                place.bind(f"\0fogline-core-{core}-{turn // len(cores)}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                yield core
                return


def seccomp_filter() -> bytes:
    """A BPF program that keeps a sandbox on its core, and in one session.

    Linux may share a core out by session, so each new one would add to the bot's share. Both calls
    seem to succeed, since honest programs make them too. io_uring has threads of its own.
    """
    if platform.machine() not in _SYSTEM_CALLS:
        return struct.pack("HBBI", _RETURN, 0, 0, _ALLOW)
    machine, set_affinity, new_session = _SYSTEM_CALLS[platform.machine()]
    refuse, pretend = (_RETURN, 0, 0, _ERRNO | errno.ENOSYS), (_RETURN, 0, 0, _ERRNO)
    # An instruction has its code, how many to skip if true and if false, and its operand.
    program = [
        (_LOAD, 0, 0, _MACHINE_OFFSET),
        *((_JUMP_IF_EQUAL, 1, 0, machine), refuse),
        (_LOAD, 0, 0, _CALL_OFFSET),
        *((_JUMP_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), refuse),
        *((_JUMP_IF_EQUAL, 0, 1, _IO_URING_SETUP), refuse),
        *((_JUMP_IF_EQUAL, 0, 1, set_affinity), pretend),
        *((_JUMP_IF_EQUAL, 0, 1, new_session), pretend),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)
