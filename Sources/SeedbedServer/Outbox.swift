import SeedbedBase
import SeedbedHTTP

/// What a connection has yet to send: heads and small bodies, then at most one large body.
struct Outbox {
    /// The most sent in one turn, so that a download leaves time for the loop's other clients.
    private static let bytesInTurn: Int = 512 << 10
    private static let fileChunk: Int = 64 << 10

    /// What the socket did not take of the loop's buffer.
    private var front: Bytes = []
    private var bytes: ByteSlice = []
    /// The buffer that `bytes` is the rest of.
    private var buffer: (id: Int, size: Int) = (0, 0)
    private var file: (file: OpenFile, range: Range<Int>)?
    private var fileSize: Int = 0

    var isEmpty: Bool { front.isEmpty && bytes.isEmpty && !hasFile }
    private var hasFile: Bool { if case .some = file { true } else { false } }

    var headBytes: Int { front.capacity }
    /// What it holds in memory and on disk, each with an id that others who send the same body have too.
    var bodyInMemory: (id: Int, size: Int)? { bytes.isEmpty ? nil : buffer }
    var bodyOnDisk: (id: Int, size: Int)? { file.map { (Int($0.file.descriptor), fileSize) } }

    /// Queues a body without copying it. Nothing more may be added until it has gone.
    mutating func add(_ body: Body) {
        switch body {
        case .bytes(let body): queue(body)
        case .file(let source, let range):
            file = range.isEmpty ? nil : (source, range)
            fileSize = range.upperBound
        }
    }

    private mutating func queue(_ body: Bytes) {
        bytes = body[...]
        buffer = (body.withView { Int(bitPattern: $0.address) }, body.capacity)
    }

    /// Sends the loop's buffer ahead of what is queued, and empties it.
    /// Returns the count of bytes sent and what to wait for if some are left; nil if the connection is lost.
    mutating func send(_ loopBuffer: inout ByteBuffer, to socket: Socket) -> (count: Int, wait: Interest?)? {
        defer { loopBuffer.removeAll() }
        if !front.isEmpty {
            loopBuffer.withView { front += $0 }
            loopBuffer.removeAll()
            loopBuffer.append(front)
            front = []
        }
        return loopBuffer.withView { all in
            var head: ByteView = all
            var count = 0
            defer { if !head.isEmpty { front = Bytes(head) } }
            while !head.isEmpty || !isEmpty {
                guard count < Self.bytesInTurn else { return (count, .write) }
                switch write(&head, to: socket) {
                case .moved(let moved): count += moved
                case .blocked(let interest): return (count, interest)
                case .ended: return nil
                }
            }
            return (count, nil)
        }
    }

    private mutating func write(_ head: inout ByteView, to socket: Socket) -> Transfer {
        if head.isEmpty, bytes.isEmpty, let (source, range) = file {
            if let transfer = socket.write(source, range.prefix(Self.bytesInTurn)) {
                if case .moved(let count) = transfer { advanceFile(by: count) }
                return transfer
            }
            guard let chunk = try? source.read(at: range.lowerBound, count: min(range.count, Self.fileChunk)),
                !chunk.isEmpty
            else { return .ended }
            queue(chunk)
            advanceFile(by: chunk.count)
        }
        let transfer: Transfer =
            bytes.isEmpty
            ? socket.write(head, isFileNext: hasFile) : bytes.withView { socket.write(head, then: $0) }
        guard case .moved(let count) = transfer else { return transfer }
        let sentOfBody: Int = count - head.take(count).count
        // An empty slice would still hold on to the whole body.
        if sentOfBody > 0 { bytes = sentOfBody < bytes.count ? bytes.dropFirst(sentOfBody) : [] }
        return transfer
    }

    private mutating func advanceFile(by count: Int) {
        if let (source, range) = file { add(.file(source, range.dropFirst(count))) }
    }
}
