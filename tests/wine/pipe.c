/* Serves the named pipe of OpenSSH's agent. Each request goes to standard output, and its answer
   comes from standard input. It prints one byte when it listens, and ends with its input. */
#include <windows.h>

static BOOL read_all(HANDLE from, BYTE *bytes, DWORD count) {
    for (DWORD done = 0, more; done < count; done += more)
        if (!ReadFile(from, bytes + done, count - done, &more, NULL) || more == 0) return FALSE;
    return TRUE;
}

static BOOL pass_message(HANDLE from, HANDLE to) {
    static BYTE bytes[4 + 0xFFFF];
    if (!read_all(from, bytes, 4)) return FALSE;
    DWORD length = bytes[2] << 8 | bytes[3], written;
    return read_all(from, bytes + 4, length) && WriteFile(to, bytes, 4 + length, &written, NULL);
}

int main(void) {
    HANDLE in = GetStdHandle(STD_INPUT_HANDLE), out = GetStdHandle(STD_OUTPUT_HANDLE);
    /* With one instance, a second request finds the pipe busy for a moment. */
    HANDLE pipe = CreateNamedPipeA("\\\\.\\pipe\\openssh-ssh-agent", PIPE_ACCESS_DUPLEX, 0, 1, 4096, 4096, 0, NULL);
    DWORD written;
    if (pipe == INVALID_HANDLE_VALUE || !WriteFile(out, "\n", 1, &written, NULL)) return 1;
    for (;; DisconnectNamedPipe(pipe)) {
        ConnectNamedPipe(pipe, NULL);
        while (pass_message(pipe, out))
            if (!pass_message(in, pipe)) return 0;
    }
}
