/// A queue in which flows take turns. A flow is a path of numbers, and turns are taken at each step of the path: first
/// among clients, say, and then among one client's kinds of request. Within one flow, first come is first served.
struct FairQueue<Item> {
    private(set) var count = 0
    /// The items of the flow whose path ends here.
    private var items: ArraySlice<Item> = []
    private var branches: [Int: FairQueue] = [:]
    /// The keys of `branches`, in the order of their turns.
    private var turns: ArraySlice<Int> = []

    /// An item that `hadItsTurn` was taken and then not worked on, and goes to the front.
    mutating func add(_ item: Item, to flow: ArraySlice<Int>, hadItsTurn: Bool = false) {
        count += 1
        guard let key = flow.first else {
            return items.insert(item, at: hadItsTurn ? items.startIndex : items.endIndex)
        }
        if branches[key] == nil { turns.insert(key, at: hadItsTurn ? turns.startIndex : turns.endIndex) }
        branches[key, default: FairQueue()].add(item, to: flow.dropFirst(), hadItsTurn: hadItsTurn)
    }

    /// The next item, passing over the flows that begin with a path that `isHeldBack`.
    mutating func take(under path: [Int] = [], isHeldBack: ([Int]) -> Bool) -> Item? {
        if let item = items.popFirst() {
            count -= 1
            return item
        }
        for index in turns.indices {
            let key: Int = turns[index]
            guard !isHeldBack(path + [key]), let item = branches[key]?.take(under: path + [key], isHeldBack: isHeldBack)
            else { continue }
            count -= 1
            if index == turns.startIndex { turns.removeFirst() } else { turns.remove(at: index) }
            if branches[key]?.count == 0 { branches[key] = nil } else { turns.append(key) }
            return item
        }
        return nil
    }

    /// Makes a flow wait for all the others, at each step of its path.
    mutating func sendToBack(_ flow: ArraySlice<Int>) {
        guard let key = flow.first, let index = turns.firstIndex(of: key) else { return }
        turns.append(turns.remove(at: index))
        branches[key]?.sendToBack(flow.dropFirst())
    }

    /// Takes the newest item of the longest flow.
    mutating func shed() -> Item? {
        guard count > 0 else { return nil }
        count -= 1
        func length(_ key: Int) -> Int { branches[key]?.count ?? 0 }
        guard let key = turns.max(by: { length($0) < length($1) }) else {
            return items.popLast()
        }
        let item: Item? = branches[key]?.shed()
        if branches[key]?.count == 0 {
            branches[key] = nil
            turns.removeAll { $0 == key }
        }
        return item
    }
}
