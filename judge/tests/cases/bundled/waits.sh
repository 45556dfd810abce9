read -r n
read -r reply
echo "$n $reply"
