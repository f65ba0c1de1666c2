/* Cooperative groups: a block, the parts of a warp, and the grid as far as it needs no barrier. */
#pragma once
#pragma clang system_header

namespace cooperative_groups {

#define __AMBI_MEMBER __device__ __forceinline__

namespace details {

template <class T> __AMBI_DEVICE T volume(dim3 size) { return (T)size.x * size.y * size.z; }
template <class T> __AMBI_DEVICE T rank_in(dim3 size, dim3 at) { return ((T)at.z * size.y + at.y) * size.x + at.x; }
__AMBI_DEVICE unsigned rank_in_block() { return rank_in<unsigned>(blockDim, threadIdx); }
__AMBI_DEVICE unsigned lane() { return rank_in_block() % warpSize; }
__AMBI_DEVICE unsigned lanes_below(unsigned count) { return (unsigned)((1ull << count) - 1); }

/* The lane of a mask's member. A rank past the last gives the mask's last lane. */
__AMBI_DEVICE unsigned lane_of(unsigned mask, unsigned rank) {
    if (mask == ~0u) return rank;
    for (; rank && (mask & (mask - 1)); rank--) mask &= mask - 1;
    return __ffs(mask) - 1;
}

} // namespace details

/* Any group within a block. One with no mask is the whole block. */
class thread_group {
  public:
    __AMBI_MEMBER thread_group(unsigned mask, unsigned rank, unsigned count)
        : mask_(mask), rank_(rank), count_(count) {}
    __AMBI_MEMBER unsigned thread_rank() const { return rank_; }
    __AMBI_MEMBER unsigned num_threads() const { return count_; }
    __AMBI_MEMBER unsigned size() const { return count_; }
    __AMBI_MEMBER unsigned get_mask() const { return mask_; }
    __AMBI_MEMBER void sync() const { mask_ ? __syncwarp(mask_) : __syncthreads(); }

  protected:
    unsigned mask_, rank_, count_;
};

class thread_block : public thread_group {
  public:
    __AMBI_MEMBER thread_block() : thread_group(0, thread_rank(), num_threads()) {}
    __AMBI_DEVICE unsigned thread_rank() { return details::rank_in_block(); }
    __AMBI_DEVICE unsigned num_threads() { return details::volume<unsigned>(blockDim); }
    __AMBI_DEVICE unsigned size() { return num_threads(); }
    __AMBI_DEVICE dim3 group_index() { return blockIdx; }
    __AMBI_DEVICE dim3 thread_index() { return threadIdx; }
    __AMBI_DEVICE dim3 dim_threads() { return blockDim; }
    __AMBI_DEVICE dim3 group_dim() { return blockDim; }
    __AMBI_DEVICE void sync() { __syncthreads(); }

    /* The wait is a whole barrier, so arriving need do nothing. */
    struct arrival_token {};
    __AMBI_DEVICE arrival_token barrier_arrive() { return {}; }
    __AMBI_DEVICE void barrier_wait(arrival_token &&) { __syncthreads(); }
};

namespace details {

__device__ void synchronize_grid()
    __AMBI_REFUSED("synchronises a whole grid, but not every device runs all blocks at once; use two launches");

/* What the parts of a warp have in common. `Group` says how its ranks map to lanes. */
template <class Group> class warp_part : public thread_group {
  public:
    __AMBI_MEMBER warp_part(unsigned mask, unsigned rank, unsigned count, unsigned part, unsigned parts)
        : thread_group(mask, rank, count), part_(part), parts_(parts) {}
    __AMBI_MEMBER unsigned meta_group_rank() const { return part_; }
    __AMBI_MEMBER unsigned meta_group_size() const { return parts_; }
    __AMBI_MEMBER void sync() const { __syncwarp(mask_); }
    __AMBI_MEMBER int any(int predicate) const { return __any_sync(mask_, predicate); }
    __AMBI_MEMBER int all(int predicate) const { return __all_sync(mask_, predicate); }
    __AMBI_MEMBER unsigned ballot(int predicate) const { return by_rank(__ballot_sync(mask_, predicate)); }
    template <class T> __AMBI_MEMBER unsigned match_any(T value) const {
        return by_rank(__match_any_sync(mask_, value));
    }
    template <class T> __AMBI_MEMBER unsigned match_all(T value, int &is_same) const {
        return by_rank(__match_all_sync(mask_, value, &is_same));
    }

  private:
    __AMBI_MEMBER unsigned by_rank(unsigned lanes) const { return static_cast<const Group *>(this)->pack(lanes); }
    unsigned part_, parts_;
};

} // namespace details

#define __AMBI_TILE_SHUFFLE(mode)                                                                                      \
    template <class T> __AMBI_MEMBER T shfl##mode(T value, unsigned rank) const {                                      \
        return __ambi::move_words(value,                                                                               \
                                  [&](unsigned word) { return __shfl##mode##_sync(this->mask_, word, rank, Size); });  \
    }

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public details::warp_part<thread_block_tile<Size, void>> {
    static_assert(Size && Size <= warpSize && !(Size & (Size - 1)), "Ambi's tiles have 1, 2, 4, 8, 16 or 32 threads");
    __AMBI_DEVICE unsigned first_lane() { return details::lane() & (warpSize - Size); }

  public:
    __AMBI_MEMBER thread_block_tile(unsigned parent_rank, unsigned parent_size)
        : details::warp_part<thread_block_tile>(Size == warpSize ? ~0u : details::lanes_below(Size) << first_lane(),
                                                thread_rank(), Size, parent_rank / Size,
                                                (parent_size + Size - 1) / Size) {}
    __AMBI_DEVICE unsigned thread_rank() { return details::rank_in_block() % Size; }
    static __host__ __device__ constexpr unsigned num_threads() { return Size; }
    static __host__ __device__ constexpr unsigned size() { return Size; }
    __AMBI_DEVICE unsigned pack(unsigned lanes) { return lanes >> first_lane(); }
    __AMBI_TILE_SHUFFLE()
    __AMBI_TILE_SHUFFLE(_up)
    __AMBI_TILE_SHUFFLE(_down)
    __AMBI_TILE_SHUFFLE(_xor)
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size, void> {
  public:
    using thread_block_tile<Size, void>::thread_block_tile;
};

/* Any lanes of a warp, ranked in their order. */
class coalesced_group : public details::warp_part<coalesced_group> {
  public:
    __AMBI_MEMBER explicit coalesced_group(unsigned mask, unsigned part = 0, unsigned parts = 1)
        : warp_part(mask, __popc(mask & details::lanes_below(details::lane())), __popc(mask), part, parts) {}

    __AMBI_MEMBER unsigned pack(unsigned lanes) const {
        unsigned packed = 0;
        for (; lanes; lanes &= lanes - 1) packed |= 1u << __popc(mask_ & details::lanes_below(__ffs(lanes) - 1));
        return packed;
    }
    template <class T> __AMBI_MEMBER T shfl(T value, unsigned rank) const {
        unsigned lane = details::lane_of(mask_, rank);
        return __ambi::move_words(value, [&](unsigned word) { return __shfl_sync(mask_, word, lane); });
    }
    template <class T> __AMBI_MEMBER T shfl_up(T value, unsigned distance) const {
        return shfl(value, distance <= rank_ ? rank_ - distance : rank_);
    }
    template <class T> __AMBI_MEMBER T shfl_down(T value, unsigned distance) const {
        return shfl(value, rank_ + distance < count_ ? rank_ + distance : rank_);
    }
};

class grid_group {
    using wide = unsigned long long;

  public:
    __AMBI_DEVICE bool is_valid() { return false; } /* that is, it cannot be synchronised */
    __AMBI_DEVICE void sync() { details::synchronize_grid(); }
    __AMBI_DEVICE wide block_rank() { return details::rank_in<wide>(gridDim, blockIdx); }
    __AMBI_DEVICE wide num_blocks() { return details::volume<wide>(gridDim); }
    __AMBI_DEVICE wide thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    __AMBI_DEVICE wide num_threads() { return num_blocks() * thread_block::size(); }
    __AMBI_DEVICE wide size() { return num_threads(); }
    __AMBI_DEVICE dim3 block_index() { return blockIdx; }
    __AMBI_DEVICE dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
    __AMBI_DEVICE dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    __AMBI_DEVICE dim3 dim_blocks() { return gridDim; }
    __AMBI_DEVICE dim3 group_dim() { return gridDim; }
};

/* ---- Making groups ---- */

__AMBI_DEVICE grid_group this_grid() { return {}; }
__AMBI_DEVICE thread_block this_thread_block() { return {}; }
__AMBI_DEVICE thread_block_tile<1> this_thread() { return {thread_block::thread_rank(), thread_block::size()}; }
__AMBI_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned Size, class Parent>
__AMBI_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return {parent.thread_rank(), parent.size()};
}

__AMBI_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    unsigned part = parent.thread_rank() / size, lanes = parent.get_mask(), start = part * size;
    if (!lanes) {
        lanes = details::lanes_below(min(parent.size() - (start & -warpSize), (unsigned)warpSize));
        start %= warpSize;
    }
    lanes &= details::lanes_below(details::lane_of(lanes, min(start + size, (unsigned)warpSize) - 1) + 1) &
             ~details::lanes_below(details::lane_of(lanes, start));
    return coalesced_group(lanes, part, (parent.size() + size - 1) / size);
}

template <class Group, class Label>
__AMBI_DEVICE coalesced_group labeled_partition(const details::warp_part<Group> &parent, Label label) {
    unsigned same = __ambi::match(parent.get_mask(), label), first = __ffs(same) - 1;
    unsigned leaders = __ballot_sync(parent.get_mask(), details::lane() == first);
    return coalesced_group(same, __popc(leaders & details::lanes_below(first)), __popc(leaders));
}

template <class Group>
__AMBI_DEVICE coalesced_group binary_partition(const details::warp_part<Group> &parent, bool predicate) {
    unsigned yes = __ballot_sync(parent.get_mask(), predicate), no = __ballot_sync(parent.get_mask(), !predicate);
    return coalesced_group(predicate ? yes : no, predicate && no, yes && no ? 2 : 1);
}

/* ---- Functions of any group ---- */

template <class Group> __AMBI_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> __AMBI_DEVICE unsigned long long thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __AMBI_DEVICE unsigned long long group_size(const Group &group) { return group.size(); }

template <class Group, class Function, class... Arguments>
__AMBI_DEVICE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0) function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__AMBI_DEVICE auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments) {
    decltype(function(static_cast<Arguments &&>(arguments)...)) result{};
    if (group.thread_rank() == 0) result = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

} // namespace cooperative_groups
