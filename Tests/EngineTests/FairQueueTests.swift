import Testing

@testable import SeedbedAPI

@Suite struct FairQueueTests {
    func queue(_ items: KeyValuePairs<String, [Int]>) -> FairQueue<String> {
        var queue = FairQueue<String>()
        for (item, flow) in items { queue.add(item, to: flow[...]) }
        return queue
    }

    func drain(_ queue: inout FairQueue<String>, heldBack: [Int]? = nil) -> [String] {
        var items: [String] = []
        while let item = queue.take(isHeldBack: { $0 == heldBack }) { items.append(item) }
        return items
    }

    @Test func turnsAreTakenAtEachStepOfTheFlow() {
        var queue = queue(["a1": [1, 1], "a2": [1, 1], "a3": [1, 1], "b1": [1, 2], "c1": [2, 1], "c2": [2, 1]])
        #expect(drain(&queue) == ["a1", "c1", "b1", "c2", "a2", "a3"])
        #expect(queue.count == 0)
    }

    @Test func flowThatIsHeldBackKeepsItsItems() {
        var queue = queue(["a": [1, 1], "b": [1, 2], "c": [2, 1]])
        #expect(drain(&queue, heldBack: [1, 1]) == ["b", "c"])
        #expect(drain(&queue) == ["a"])
    }

    @Test func newestOfTheLongestFlowIsShed() {
        var queue = queue(["a1": [1, 1], "a2": [1, 1], "b": [1, 2], "c": [2, 1]])
        #expect(queue.shed() == "a2")
        #expect(drain(&queue) == ["a1", "c", "b"])
    }

    @Test func itemThatIsPutBackGoesFirstAndAFlowSentToTheBackLast() {
        var queue = queue(["a": [1], "b": [2]])
        queue.add("c", to: [3], hadItsTurn: true)
        queue.sendToBack([1])
        #expect(drain(&queue) == ["c", "b", "a"])
    }
}
