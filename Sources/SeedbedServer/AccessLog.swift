import Foundation
import SeedbedBase
import SeedbedHTTP

/// A JSON line for each request, written from a queue of its own so that a blocked output never holds up a loop.
final class AccessLog: Sendable {
    static let capacity: Int = 1 << 20

    private let unloggedPrefixes: [String]
    private let output: @Sendable (String) -> Void
    private let waiting: Locked<String> = Locked("")
    private let queue: DispatchQueue = DispatchQueue(label: "seedbed.access-log")

    init(unloggedPrefixes: [String], output: @escaping @Sendable (String) -> Void) {
        self.unloggedPrefixes = unloggedPrefixes
        self.output = output
    }

    /// False if the line was dropped because the output has fallen behind.
    func record(_ request: Request, id: String, status: Int, bytes: Int, seconds: Double) -> Bool {
        let time: String = Date().formatted(Date.ISO8601FormatStyle(includingFractionalSeconds: true))
        let line: String = """
            {"time":"\(time)","id":"\(id)","method":"\(request.method.name)","path":"\(shown(request.path))",\
            "status":\(status),"bytes":\(bytes),"duration":\((seconds * 1e6).rounded() / 1e6)}
            """
        return waiting.withLock { lines in
            guard lines.utf8.count < Self.capacity else { return false }
            if lines.isEmpty { queue.async { self.writeWaiting() } } else { lines += "\n" }
            lines += line
            return true
        }
    }

    /// Gives the lines still waiting a moment to be written.
    func finish() {
        let marker: DispatchWorkItem = DispatchWorkItem {}
        queue.async(execute: marker)
        _ = marker.wait(timeout: .now() + 1)
    }

    private func writeWaiting() {
        var lines: String = ""
        waiting.withLock { swap(&$0, &lines) }
        output(lines)
    }

    private func shown(_ path: ByteSlice) -> String {
        let segments: [Bytes] = Self.segments(path)
        for prefix in unloggedPrefixes where segments.starts(with: Self.segments(ByteSlice(prefix.utf8))) {
            return prefix
        }
        return path.percentEncoded { $0.isASCII && $0 != "\"" && $0 != "\\" }
    }

    /// Decoded where possible, so that no other spelling of the prefix gets a path logged.
    private static func segments(_ path: ByteSlice) -> [Bytes] {
        path.split { $0 == "/" }.map { (try? $0.percentDecoded()) ?? Bytes($0) }
    }
}
